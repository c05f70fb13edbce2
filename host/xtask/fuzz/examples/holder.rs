//! A stream of holder frames, read as each side reads it.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::fmt::Debug;

use hive_holder::wire::{Decoder, Event, Request, decode, encode};
use serde::{Serialize, de::DeserializeOwned};

/// The messages before the first fault, and whether there was one.
fn read<T: DeserializeOwned>(stream: &[u8], piece: usize) -> (Vec<T>, bool) {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    for bytes in stream.chunks(piece) {
        decoder.push(bytes);
        while let Some(message) = decoder.pop().transpose() {
            let Ok(message) = message else { return (messages, true) };
            messages.push(message);
        }
    }
    (messages, false)
}

fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(stream: &[u8]) {
    let whole = read::<T>(stream, usize::MAX);
    assert_eq!(whole, read(stream, 3));
    for message in whole.0 {
        let frame = encode(&message).unwrap();
        assert_eq!(decode(&frame).unwrap(), Some((message, frame.len())));
    }
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    // Few mutations leave a length right, so the input is also tried as the body of one frame.
    for stream in [data, &[&(data.len() as u32).to_le_bytes(), data].concat()] {
        check::<Request>(stream);
        check::<Event>(stream);
    }
});
