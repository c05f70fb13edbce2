use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, Instant};

use hive_broker::{Denial, Value};
use rusqlite::Connection;

use crate::home::{Home, place};

const DATABASE: &str = "data/a.db";
const COUNT: &str = "SELECT count(*) FROM session";
const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

pub fn writer(home: &Home) -> Connection {
    let connection = Connection::open(home.path(DATABASE)).unwrap();
    let schema = r#"PRAGMA journal_mode = wal;
        CREATE TABLE session (id TEXT PRIMARY KEY, data); INSERT INTO session VALUES ('a', '{"n":[3,4]}');
        CREATE TABLE account (id); INSERT INTO account VALUES ('a');"#;
    connection.execute_batch(schema).unwrap();
    connection
}

pub fn query(home: &Home, sql: &str) -> Result<Vec<Vec<Value>>, Denial> {
    home.files.query(&place(DATABASE), sql, &[], Instant::now() + Duration::from_secs(60))
}

#[test]
fn granted_tables_answer_and_others_do_not() {
    let home = Home::new();
    let _writer = writer(&home);
    for (sql, answer) in [
        ("SELECT count(*) FROM SESSION;", 1),
        ("SELECT data ->> '$.n[1]' FROM session WHERE id = 'a'", 4),
        ("SELECT sum(value) FROM session, json_each(data, '$.n')", 7),
        ("WITH s AS MATERIALIZED (SELECT id FROM session) SELECT count(*) FROM s", 1),
    ] {
        assert_eq!(query(&home, sql), Ok(vec![vec![Value::Integer(answer)]]), "{sql}");
    }
    for sql in [
        "SELECT id FROM account",
        "SELECT count(*) FROM account",
        "SELECT data FROM session JOIN account USING (id)",
        "SELECT sql FROM sqlite_schema",
        "SELECT * FROM pragma_table_info('account')",
        "PRAGMA table_info(account)",
        "ATTACH ':memory:' AS other",
        "DELETE FROM session",
        "VACUUM",
    ] {
        let rows = query(&home, sql);
        assert!(matches!(rows, Err(Denial::NotGranted(_))), "{sql}: {rows:?}");
    }
    assert!(query(&home, "SELECT 1; SELECT 2").is_err());
}

#[test]
fn parameters_of_every_type_come_back() {
    let home = Home::new();
    writer(&home);
    let values =
        [Value::Null, Value::Integer(-1), Value::Real(0.5), Value::Text("';".into()), Value::Blob(vec![0])];
    let deadline = Instant::now() + Duration::from_secs(60);
    assert_eq!(home.files.query(&place(DATABASE), "SELECT ?,?,?,?,?", &values, deadline).unwrap(), [values]);
}

#[test]
fn a_database_is_never_readable_as_bytes() {
    let home = Home::new();
    let _writer = writer(&home);
    home.write("data/notes", "x");
    symlink("a.db", home.path("data/alias")).unwrap();
    assert!(home.files.read(&place("data/notes"), 0, 9).is_ok());
    assert!(home.files.stat(&place(DATABASE)).is_ok());
    for path in [DATABASE, "data/a.db-wal", "data/alias"] {
        assert!(matches!(home.files.read(&place(path), 0, 9), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_live_database_shows_what_is_committed() {
    let home = Home::new();
    let writer = writer(&home);
    writer.execute_batch("BEGIN; INSERT INTO session VALUES ('b', '')").unwrap();
    assert_eq!(query(&home, COUNT).unwrap(), [[Value::Integer(1)]]);
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(query(&home, COUNT).unwrap(), [[Value::Integer(2)]]);
}

#[test]
fn a_database_without_a_writer_is_read_and_its_folder_left_as_it_was() {
    let live = Home::new();
    let writer = writer(&live);
    for suffixes in [&["", "-wal", "-shm"][..], &["", "-wal"], &[""]] {
        if suffixes.len() == 1 {
            writer.execute_batch("PRAGMA wal_checkpoint").unwrap();
        }
        let home = Home::new();
        let paths = suffixes.iter().map(|suffix| format!("{DATABASE}{suffix}"));
        paths.clone().for_each(|path| home.write(&path, fs::read(live.path(&path)).unwrap()));
        for mode in [0o555, 0o755] {
            fs::set_permissions(home.path("data"), fs::Permissions::from_mode(mode)).unwrap();
            assert_eq!(query(&home, COUNT), Ok(vec![vec![Value::Integer(1)]]), "{suffixes:?}");
            assert_eq!(fs::read_dir(home.path("data")).unwrap().count(), suffixes.len());
        }
        for path in paths {
            assert!(fs::read(home.path(&path)).unwrap() == fs::read(live.path(&path)).unwrap(), "{path}");
        }
    }
}

#[test]
fn rows_bytes_and_time_are_limited() {
    let home = Home::new();
    writer(&home);
    assert_eq!(query(&home, &format!("{ENDLESS} SELECT i FROM n LIMIT 50000")).unwrap().len(), 50_000);
    for select in ["SELECT i FROM n", "SELECT zeroblob(1000000) FROM n", "SELECT zeroblob(100000000)"] {
        assert!(matches!(query(&home, &format!("{ENDLESS} {select}")), Err(Denial::Limit(_))), "{select}");
    }
    let (sql, soon) = (format!("{ENDLESS} SELECT max(i) FROM n"), Instant::now() + Duration::from_millis(50));
    assert!(matches!(home.files.query(&place(DATABASE), &sql, &[], soon), Err(Denial::Limit(_))));
}

#[test]
fn a_missing_or_corrupt_database_says_so() {
    let home = Home::new();
    assert_eq!(query(&home, COUNT), Err(Denial::Missing));
    home.write(DATABASE, "text ".repeat(999));
    assert!(matches!(query(&home, COUNT), Err(Denial::Failed(why)) if why.contains("not a database")));
}
