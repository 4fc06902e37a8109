target_sources(tl_nats PRIVATE
  nats/appending.c nats/connection.c nats/creds.c nats/identity.c nats/listeners.c
  nats/messages.c nats/monitor.c nats/quota.c nats/streams.c nats/subjects.c nats/versions.c)
target_sources(tl_cluster PRIVATE charter.c clerks.c leases.c node.c peers.c tokens.c)
target_sources(tl_serve PRIVATE
  cluster.c janitor.c membership.c requests/errand.c requests/intake.c requests/requests.c survey.c)
