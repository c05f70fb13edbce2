//! What an agent needs under an access level, and what it must not be able to change.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confinement {
    pub homes: Vec<Home>,
    pub copies: Vec<String>,
    pub settings: Vec<String>,
    pub stand_ins: Vec<(String, String)>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub refusals: Vec<String>,
    pub exit_code: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub paths: Vec<String>,
    pub sessions: Vec<String>,
    pub logins: Vec<String>,
    pub except: Vec<String>,
}
