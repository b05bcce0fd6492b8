//! The manual, which is also the folder `docs`. Start with [`prompts`].

/// Publishes pages. A link's first definition counts, so these replace the pages' own, to files.
macro_rules! pages {
    ($($page:ident),*) => {$(
        #[doc = "[prompts]: crate::manual::prompts"]
        #[doc = "[time]: crate::manual::time"]
        #[doc = "[providers]: crate::manual::providers"]
        #[doc = "[recipes]: crate::manual::recipes"]
        #[doc = "[check]: crate::manual::check"]
        #[doc = "[performance]: crate::manual::performance"]
        #[doc = "[architecture]: crate::manual::architecture"]
        #[doc = ""]
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        pub mod $page {}
    )*};
}

pages!(prompts, time, providers, recipes, check, performance, architecture);

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
