"""The running ladder: trio tasks and the state that they share. It knows no wire format."""
