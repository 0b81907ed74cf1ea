"""Mail: asking for it, writing it, and sending it by SMTP."""
