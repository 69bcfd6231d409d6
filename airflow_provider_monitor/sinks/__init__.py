"""Where documents are delivered."""
