"""The test scores that the papers report, by ``--model``."""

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
