// How many connections the server has beside this one.
CALL dbms.listConnections() YIELD connectionId
RETURN count(connectionId) - 1 AS others
