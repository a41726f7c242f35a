"""Read text files, tables, topic lists and turn files."""
