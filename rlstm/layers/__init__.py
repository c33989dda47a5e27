"""The layers that the recipe ``best`` puts under, over and beside the Tree-LSTM.

They follow the conventions of ``rlstm.network``, with T words and P phrases in a batch.
"""
