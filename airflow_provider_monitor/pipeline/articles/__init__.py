"""Getting an article's pages, and deciding what to deliver of them."""
