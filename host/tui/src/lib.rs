//! The terminal interface. It is a UHP client, and knows no agent, rule or provider.
