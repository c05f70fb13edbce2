use hive_catalog::*;
#[test]
fn every_builtin_loads_without_a_warning() {
    let home = tempfile::tempdir().unwrap();
    let registry = Registry::load(&Paths::under(home.path()), None);
    assert!(registry.failures().is_empty(), "{:#?}", registry.failures());
    for entry in registry.entries() {
        assert!(entry.warnings.is_empty(), "{}", entry.warnings.render(false));
    }
}
