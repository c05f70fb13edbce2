//! A request frame, and the parameters of the method that it names.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_protocol::frame::{self, Request};
use hive_protocol::methods;
use serde_json::{Value, json};

macro_rules! read_params {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        fn read_params(method: &str, params: Value) {
            match method {
                $($name => drop(serde_json::from_value::<methods::$params>(params)),)*
                _ => {}
            }
        }
    };
}
hive_protocol::for_all_methods!(read_params);

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let (id, reply) = match Request::parse(data) {
        Ok(Request { id, method, params, .. }) => {
            read_params(&method, params.into());
            let reply = frame::encode_result(&id, "echo", &json!({"method": method}), None);
            (id, reply)
        }
        Err((id, error)) => (id.clone(), frame::encode_error(&id, &error)),
    };
    assert!(frame::is_valid_id(&id));
    assert_eq!(reply.iter().position(|&byte| byte == b'\n'), Some(reply.len() - 1));
    assert_eq!(frame::parse_object(&reply).unwrap()["id"], id);
});
