# Neo4j from its official image, in place of the managed server. See docs/server.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    # The image cannot take a password with a slash, and would print it in its log.
    entrypoint:
      - tini
      - -g
      - --
      - bash
      - -c
      - |
        case "$$NEO4J_AUTH" in neo4j/*/*)
          echo "Set MEDGRAPH_NEO4J_PASSWORD to a password without /." >&2
          exit 1
        esac
        exec /startup/docker-entrypoint.sh "$$0"
    command: [neo4j]
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${MEDGRAPH_NEO4J_PASSWORD:?set it to a password of at least 8 characters without a slash}
      NEO4J_server_memory_heap_max__size: ${MEDGRAPH_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${MEDGRAPH_PAGE_CACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' ws://localhost:7687 http://localhost:7687 ws://127.0.0.1:7687
        http://127.0.0.1:7687 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 10s
      timeout: 5s
      retries: 12
      start_period: 30s

volumes:
  data:
