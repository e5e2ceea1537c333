"""Who is who among the senders."""
