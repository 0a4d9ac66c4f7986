//! A host that the library knows cannot stay outside the tests or the manual.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::*;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn every_host_has_a_fixture() {
    let with_fixture: BTreeSet<_> = Rich::each().map(|home| home.host).collect();
    assert_eq!(with_fixture, known_hosts().into_iter().collect());
}

#[test]
fn every_host_has_contract_cases() {
    for host in known_hosts() {
        let folder = Path::new(REPOSITORY).join("tests/contract").join(host);
        let names_it = |file: fs::DirEntry| {
            let case: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
            case["request"]["host"] == host
        };
        let has_case = fs::read_dir(&folder).into_iter().flatten().flatten().any(names_it);
        assert!(has_case, "{} has no case for {host}", folder.display());
    }
}

#[test]
fn every_host_has_a_manual_page_that_the_readme_links_to() {
    let read = |path: &str| fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap_or_default();
    for host in known_hosts() {
        let page = format!("docs/{host}.md");
        assert!(read(&page).starts_with("# "), "{page} is missing, or has no title");
        assert!(read("README.md").contains(&format!("]({page})")), "README.md has no link to {page}");
    }
}
