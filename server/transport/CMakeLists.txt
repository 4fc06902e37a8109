target_sources(tl_server_parts PRIVATE address.c datagram.c)
target_sources(tl_serve PRIVATE recycling.c udp.c udp_host.c udp_link.c)
