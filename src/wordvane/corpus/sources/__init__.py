"""From files and objects in memory to a draft corpus: one reader for each kind of source."""
