//! Replays calls that were recorded from task-graph-mcp.
