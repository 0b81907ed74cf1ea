"""The programs that run inside the sandbox. They can be imported only on Linux."""
