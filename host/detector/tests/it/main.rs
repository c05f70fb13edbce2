mod identity;
mod replay;
