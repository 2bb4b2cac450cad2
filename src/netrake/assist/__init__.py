"""What an interactive face needs beyond the engine: forms, advice, overviews, and the document list."""
