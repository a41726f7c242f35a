"""Ask models what to look up, in the documents and on the web."""
