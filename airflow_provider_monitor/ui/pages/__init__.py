"""One file for each page: it asks the store, and fills a template."""
