"""The test scores that the papers report."""

# Table 2 of the typed paper, which quotes most of its rows from earlier work.
SICK = {
    "mean": {"pearson": 0.7577, "mse": 0.4557},
    "lstm": {"pearson": 0.8528, "mse": 0.2831},
    "bilstm": {"pearson": 0.8567, "mse": 0.2736},
    "gru": {"pearson": 0.8595, "mse": 0.2689},
    "dt-rnn": {"pearson": 0.7923, "mse": 0.3848},
    "untyped": {"pearson": 0.8676, "mse": 0.2532},
    "dt-gru": {"pearson": 0.8672, "mse": 0.2573},
    "sdt-rnn": {"pearson": 0.7900, "mse": 0.3848},
    "typed": {"pearson": 0.8731, "mse": 0.2427},
}
SICK_ONLY_QUOTED = {
    "MaLSTM": {"pearson": 0.8177},
    "D-LSTM": {"pearson": 0.8270, "mse": 0.3527},
    "pos-LSTM-n": {"pearson": 0.8263},
    "pos-LSTM-v": {"pearson": 0.8149},
    "pos-LSTM-nv": {"pearson": 0.8221},
    "pos-LSTM-all": {"pearson": 0.8173},
}

# Table 6 of the typed paper; five classes are from Tai et al. (2015).
SST = {
    2: {
        "lstm": {"accuracy": 0.849},
        "bilstm": {"accuracy": 0.875},
        "lstm2": {"accuracy": 0.863},
        "bilstm2": {"accuracy": 0.872},
        "constituency": {"accuracy": 0.880},
        "untyped": {"accuracy": 0.857},
        "typed": {"accuracy": 0.864},
    },
    5: {"constituency": {"accuracy": 0.510}},
}

# Table 1 of the TreeDict paper: Spearman/Pearson on STS 2014's news, forum, tweets, images and
# headlines, and on SICK's neutral, entailed, contradictory and all pairs.
SIMILARITY = {
    "DictRep-BoW": ".67/.74 .42/.39 .60/.65 .71/.74 .58/.62 .60/.70 .58/.56 .12/.18 .62/.72",
    "DictRep-RNN": ".45/.52 .06/.04 .30/.32 .57/.57 .39/.42 .52/.59 .22/.23 .09/.10 .48/.56",
    "TreeDict-Seq": ".48/.54 .24/.23 .40/.45 .60/.64 .46/.51 .51/.59 .24/.27 .07/.10 .51/.59",
    "TreeDict-Seq 250": ".50/.58 .20/.21 .44/.47 .61/.66 .46/.49 .56/.62 .27/.30 .08/.11 .54/.64",
    "TreeDict-Seq 250BL": ".47/.47 .23/.21 .52/.59 .51/.51 .43/.45 .48/.52 .29/.33 .10/.14 .51/.56",
    "TreeDict-Dep": ".48/.55 .29/.28 none .61/.67 none .56/.64 .35/.39 .08/.13 .55/.65",
    "TreeDict-Dep 250": ".50/.56 .31/.30 none .56/.63 none .55/.61 .36/.41 .09/.12 .56/.63",
    "TreeDict-Dep 250BL": ".43/.45 .30/.28 none .56/.58 none .52/.56 .34/.38 .09/.11 .55/.60",
    "SkipThoughts-4800": ".43/.23 .13/.13 .42/.40 .48/.51 .36/.37 .49/.49 .19/.25 .10/.15 .48/.50",
    "SkipThoughts-1200": ".55/.54 .22/.23 none .55/.61 .39/.41 .56/.56 .21/.24 .09/.15 .53/.56",
}
# Its table 2: each model's agreement on SICK with those that follow it here.
AGREEMENT: dict[str, list[str]] = {
    "DictRep-BoW": [".70/.71", ".74/.75", ".80/.82"],
    "DictRep-RNN": [".77/.75", ".73/.72"],
    "TreeDict-Seq": [".79/.78"],
    "TreeDict-Dep": [],
}
# Its table 3: F1 with 5 labels and with 3. It does not say how the classes are averaged.
POLARITY = {
    "DictRep-BoW": (0.40, 0.56),
    "DictRep-RNN": (0.32, 0.49),
    "TreeDict-Seq": (0.31, 0.49),
    "TreeDict-Seq 250": (0.32, 0.48),
    "TreeDict-Seq 250BL": (0.32, 0.49),
    "TreeDict-Dep": (0.35, 0.53),
    "TreeDict-Dep 250": (0.35, 0.51),
    "TreeDict-Dep 250BL": (0.35, 0.53),
    "SkipThoughts-4800": (0.40, 0.56),
    "SkipThoughts-1200": (0.38, 0.55),
}
