"""Downloads an article's pages, extracts it, and decides what to deliver of it."""
