"""Where things stand on a listing: on the screen when it was rendered, else in page order."""
