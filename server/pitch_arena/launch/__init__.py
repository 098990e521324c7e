"""From a name, file, folder, zip or command to a running bot."""
