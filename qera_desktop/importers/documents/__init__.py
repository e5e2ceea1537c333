"""Files of prose, as against chats, logs and tables."""
