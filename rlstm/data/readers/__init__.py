"""Users' files of sentences: tables, JSON Lines, one sentence a line, and CoNLL-U."""
