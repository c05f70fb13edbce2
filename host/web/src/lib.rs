//! The web page and its server. It is a UHP client, and knows no agent, rule or provider.
