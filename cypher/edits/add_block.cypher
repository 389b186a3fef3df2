// Adds a curator's blocked term.
// $edits: each with text and stamp
UNWIND $edits AS edit
MERGE (b:BlockedTerm {text: edit.text}) SET b += edit.stamp
