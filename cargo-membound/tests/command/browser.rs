//! The HTML report in Chromium.

use std::process::Command;

use crate::support::*;

const QUIET: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// The report allows no script, so a page around it takes the measures.
const FRAME: &str = "<iframe src='report.html' width='400' height='600' onload='
    const page = this.contentDocument, root = page.documentElement;
    const links = [...page.querySelectorAll(`a`)].map(it => page.querySelector(it.getAttribute(`href`)));
    const colour = name => this.contentWindow.getComputedStyle(page.querySelector(name)).color;
    document.title = JSON.stringify({
        title: page.title,
        linksLead: links.length > 0 && links.every(Boolean),
        fits: root.scrollWidth <= root.clientWidth,
        hasColours: colour(`.failed`) != colour(`.proved`),
        hasPicture: page.querySelector(`svg`).getBoundingClientRect().height > 20,
        hasMarkup: page.querySelector(`img`) != null,
    })'></iframe>";

#[test]
#[ignore = "needs Chromium; `.ci/run` installs it and runs this"]
fn the_page_loads_and_fits_a_narrow_window() {
    let project = Project::new(
        "#[membound::proof] fn holds() { membound::cover!(true, \"<img src=x>\") }
        #[membound::proof] fn reads_one_element_past_the_end_of_a_small_array_on_the_stack() {
            let index = membound::any_where(|it: &usize| *it <= 4);
            std::hint::black_box(unsafe { *[0u8; 4].as_ptr().add(index) });
        }",
    );
    assert_eq!(project.run("--coverage --format html --output report.html").status, Some(1));
    let mut chromium = Command::new("chromium");
    chromium.args(QUIET).args(["--allow-file-access-from-files", "--dump-dom"]);
    // It does not start as root otherwise.
    chromium.args(
        (finish(Command::new("id").arg("-u")).stdout.trim() == "0").then_some("--no-sandbox"),
    );
    chromium.arg(format!("--user-data-dir={}", project.path("profile").display()));
    let page = finish(chromium.arg(project.write("frame.html", FRAME).path("frame.html")));
    let expected = r#"{"title":"membound: failed","linksLead":true,"fits":true,"hasColours":true,"hasPicture":true,"hasMarkup":false}"#;
    assert!(page.stdout.contains(expected), "{}{}", page.stdout, page.stderr);
}
