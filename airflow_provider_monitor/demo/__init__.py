"""The Port Selwen Courier: a made-up newspaper on loopback, to try the monitor on."""
