// How many concepts and is-a links there are.
RETURN COUNT { (:Concept) } AS concepts, COUNT { ()-[:IS_A]->() } AS links
