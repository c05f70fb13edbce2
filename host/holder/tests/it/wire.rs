use hive_holder::wire::{Decoder, Event, Request, decode, encode};

#[test]
fn released_frames_keep_their_bytes() {
    let input = Request::Input { token: Some("t".into()), bytes: b"hi".to_vec() };
    assert_eq!(encode(&input).unwrap(), b"\x07\0\0\0\0\x01\x01t\x02hi");
    assert_eq!(encode(&Request::Close).unwrap(), [1, 0, 0, 0, 6]);
    assert_eq!(decode(&[2, 0, 0, 0, 77, 0]).unwrap(), Some((Event::Unknown, 6)));
}

#[test]
fn frames_may_arrive_a_byte_at_a_time() {
    let sent = [Event::Output(vec![7; 300]), Event::Foreground { pgid: Some(12) }];
    let mut decoder = Decoder::default();
    let bytes = sent.iter().flat_map(|event| encode(event).unwrap());
    let received = bytes.filter_map(|byte| {
        decoder.push(&[byte]);
        decoder.pop().unwrap()
    });
    assert_eq!(received.collect::<Vec<Event>>(), sent);
}
