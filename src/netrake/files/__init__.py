"""Files: what each one is, whether it is kept, what it is called, and the text in it."""
