"""Tables of text, events and metadata. Only these modules import Arrow, and only when needed."""
