"""PDF: from what a page draws to paragraphs and tables."""
