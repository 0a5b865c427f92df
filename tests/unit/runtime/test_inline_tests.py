"""Old code with new tests, for the languages that keep both in one file."""

from agent_kit.testing.test_files import with_tests_of

OLD = """fn total<'a>(name: &'a str) -> i32 { 0 }
#[cfg(not(test))]
fn live() {}
mod inner {
    fn tax() -> char { '}' }
    #[test]
    fn old_inner() {}
}
#[cfg(test)]
mod tests {
    #[test]
    fn old() { assert_eq!("}", r#""}"#); /* } /* } */ } */ }
}
fn last() { "#[cfg(test)] {"; }
"""
NEW = """#[cfg(test)]
use std::{fmt, io};
fn total<'a>(name: &'a str) -> i32 { 71 }
mod inner {
    fn tax() -> char { 'x' }
    /// It is slow.
    #[ignore]
    #[tokio::test]
    async fn new_inner() { // }
    }
}
#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn new() { assert_eq!("\\"{", "{"); }
}
fn added() {}
"""


def words(text):
    return " ".join(text.split())


def test_rust_gets_the_new_tests_in_their_own_modules():
    assert words(with_tests_of("src/lib.rs", OLD, NEW)) == words(
        """fn total<'a>(name: &'a str) -> i32 { 0 }
        #[cfg(not(test))] fn live() {}
        mod inner {
            fn tax() -> char { '}' }
            /// It is slow.
            #[ignore] #[tokio::test] async fn new_inner() { // }
            }
        }
        fn last() { "#[cfg(test)] {"; }
        #[cfg(test)] use std::{fmt, io};
        #[cfg(all(test, unix))] mod tests { #[test] fn new() { assert_eq!("\\"{", "{"); } }"""
    )


def test_a_file_whose_tests_are_unchanged_stays_as_it_was():
    assert with_tests_of("src/lib.rs", OLD, OLD.replace("{ 0 }", "{ 71 }")) == OLD


def test_a_field_for_tests_stays_in_its_struct():
    old = "struct Cart {\n    total: i32,\n}\n"
    new = "struct Cart {\n    #[cfg(test)]\n    seen: Map<u8, u8>,\n    total: i64,\n}\n"
    expected = "struct Cart { total: i32, #[cfg(test)] seen: Map<u8, u8>, }"
    assert words(with_tests_of("a.rs", old, new)) == expected


def test_zig():
    old = 'fn total() u8 { return 0; }\ntest "old }" {}\n'
    new = 'fn total() u8 { return 71; }\ntest "new" { _ = total(); }\n'
    expected = 'fn total() u8 { return 0; } test "new" { _ = total(); }'
    assert words(with_tests_of("a.zig", old, new)) == expected


def test_other_languages_keep_the_old_text():
    assert with_tests_of("shop.py", "old", "#[test]\nfn new() {}") == "old"
