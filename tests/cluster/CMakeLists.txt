# These need nats-server: see support/cluster.py.
