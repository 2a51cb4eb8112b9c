"""Sequential measurement from its definition. Start reading at `luders`."""
