;; A provider with the history capability alone. Tests put code in place of START and SCAN.
(component
  (import "hive:agent/broker@1.0.0" (instance $broker (export "files" (type (sub resource)))))
  (alias export $broker "files" (type $files))
  (import "wasi:io/poll@0.2.0" (instance $poll
    (export "pollable" (type $pollable (sub resource)))
    (export "[method]pollable.block" (func (param "self" (borrow $pollable))))))
  (alias export $poll "pollable" (type $pollable))
  (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clock
    (export "subscribe-duration" (func (param "when" u64) (result (own $pollable))))))
  (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
  (alias export $errors "error" (type $error))
  (import "wasi:io/streams@0.2.0" (instance $streams
    (export "output-stream" (type $stream (sub resource)))
    (type $cases (variant (case "last-operation-failed" (own $error)) (case "closed")))
    (export "stream-error" (type $failure (eq $cases)))
    (export "[method]output-stream.blocking-write-and-flush"
      (func (param "self" (borrow $stream)) (param "contents" (list u8)) (result (result (error $failure)))))))
  (alias export $streams "output-stream" (type $stream))
  (import "wasi:cli/stderr@0.2.0" (instance $stderr (export "get-stderr" (func (result (own $stream))))))

  (core module $heap
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 1024)))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $release (canon resource.drop $files))
  (core func $timer (canon lower (func $clock "subscribe-duration")))
  (core func $block (canon lower (func $poll "[method]pollable.block")))
  (core func $get-stderr (canon lower (func $stderr "get-stderr")))
  (core func $write (canon lower (func $streams "[method]output-stream.blocking-write-and-flush") (memory $memory)))

  (core module $code
    (import "host" "memory" (memory $first 1))
    (import "host" "release" (func $release (param i32)))
    (import "host" "timer" (func $timer (param i64) (result i32)))
    (import "host" "block" (func $block (param i32)))
    (import "host" "stderr" (func $stderr (result i32)))
    (import "host" "write" (func $write (param i32 i32 i32 i32)))
    (memory $second 0)
    (table $table 0 funcref)
    (global $calls (mut i32) (i32.const 0))
    (data (memory $first) (i32.const 256) "panicked:\nno luck\n")
    (func $complain (call $write (call $stderr) (i32.const 256) (i32.const 18) (i32.const 512)))
    (func $recurse (call $recurse))
    (func $start START)
    (start $start)
    ;; Address 0 holds zeros, which read as an empty list and as none.
    (func (export "scan") (param $files i32) (result i32)
      (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
      SCAN
      (call $release (local.get $files))
      (i32.const 0))
    (func (export "describe") (param $files i32) (param i32 i32) (result i32)
      (call $release (local.get $files))
      (i32.const 0)))
  (core instance $code (instantiate $code (with "host" (instance
    (export "memory" (memory $memory))
    (export "release" (func $release))
    (export "timer" (func $timer))
    (export "block" (func $block))
    (export "stderr" (func $get-stderr))
    (export "write" (func $write))))))

  (type $stored (record (field "key" string) (field "updated" u64)))
  (type $summary (record
    (field "id" string) (field "cwd" (option string)) (field "title" (option string)) (field "parent" (option string))))
  (func $scan (param "files" (borrow $files)) (result (result (list $stored) (error string)))
    (canon lift (core func $code "scan") (memory $memory)))
  (func $describe (param "files" (borrow $files)) (param "key" string) (result (result (option $summary) (error string)))
    (canon lift (core func $code "describe") (memory $memory) (realloc $realloc)))
  (instance $history
    (export "stored" (type $stored))
    (export "summary" (type $summary))
    (export "scan" (func $scan))
    (export "describe" (func $describe)))
  (export "hive:agent/history@1.0.0" (instance $history)))
