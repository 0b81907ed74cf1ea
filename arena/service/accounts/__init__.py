"""What admins do to accounts, and how people come by one."""
