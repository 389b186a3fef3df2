// How many connections the server has beside this one. Its Query API keeps a local one open, which is no client's.
CALL dbms.listConnections() YIELD connector WHERE connector <> 'bolt-local'
RETURN count(connector) - 1 AS others
