//! What the catalogs offer.

use hive_protocol::Event;
use hive_protocol::methods::{CatalogOffer, CatalogOffers, RegistryOffers};

use super::Terms;
use crate::agents::parts::{Frame, Notice, Page, Reader, stacked};
use crate::agents::search_path;
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::widgets::{Item, Picked, Picker};

const FETCH: Key = Key::Ctrl('r');

pub struct Catalog {
    picker: Picker<CatalogOffer>,
    is_fetching: bool,
    reader: Reader,
    frame: Frame,
}

impl Default for Catalog {
    fn default() -> Catalog {
        Catalog {
            picker: Picker::new(Vec::new()),
            is_fetching: false,
            reader: Reader::default(),
            frame: Frame::default(),
        }
    }
}

impl Catalog {
    fn ask(&mut self, refresh: bool, context: &mut Context) {
        self.is_fetching |= refresh;
        let request = RegistryOffers { path: search_path(context.model), refresh };
        context.call(request, move |screen: &mut Catalog, reply, context| {
            screen.is_fetching &= !refresh;
            match reply {
                Ok(offers) => screen.show(offers, context),
                Err(error) => context.open(Notice::new("The catalogs cannot be read", error)),
            }
        });
    }

    fn show(&mut self, CatalogOffers { mut offers, warnings }: CatalogOffers, context: &mut Context) {
        offers.sort_by_key(|offer| (!offer.found, offer.signer.is_none()));
        let selected = self.picker.selected().map(|offer| (offer.id.clone(), offer.catalog.clone()));
        let item = |offer: CatalogOffer| Item {
            label: offer.label.clone(),
            detail: format!("{}{} · {}", state(&offer), offer.id, offer.catalog),
            value: offer,
        };
        self.picker.set_items(offers.into_iter().map(item).collect());
        self.picker.select(|offer| {
            selected.as_ref().is_some_and(|it| (&it.0, &it.1) == (&offer.id, &offer.catalog))
        });
        if !warnings.is_empty() {
            context.open(Notice::new("Some catalogs were not read", warnings.join("\n\n")));
        }
    }

    fn take(&mut self, picked: Picked, context: &mut Context) {
        match (picked, self.picker.selected()) {
            (Picked::Chosen, Some(offer)) => context.open(Terms::offered(&offer.id, &offer.catalog)),
            (Picked::Cancelled, _) => context.close(),
            _ => self.reader.go_to_start(),
        }
    }
}

fn state(offer: &CatalogOffer) -> &'static str {
    match &offer.installed {
        Some(version) if *version == offer.version => "✓ installed · ",
        Some(_) => "↑ update · ",
        None if offer.unavailable.is_some() => "✗ unavailable · ",
        None if offer.found => "● found · ",
        None => "",
    }
}

impl Screen for Catalog {
    fn load(&mut self, context: &mut Context) {
        self.ask(false, context);
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let fetch = if self.is_fetching { "fetching…" } else { "fetch the catalogs" };
        let keys = [(Key::Enter, "review"), (FETCH, fetch), (Key::Esc, "back")];
        let area = self.frame.draw(canvas, "Install from a catalog", (88, 30), &keys);
        let (list, below) = stacked(canvas, area, area.height.saturating_sub(5));
        self.picker.draw(canvas, list, "Reading the catalogs…");
        let mut page = Page::new(canvas.theme, below.width);
        if let Some(offer) = self.picker.selected() {
            offer
                .unavailable
                .iter()
                .for_each(|reason| page.styled_fact("Refused", reason, canvas.theme.error));
            let installed = offer.installed.as_ref().map(|version| format!("; you have {version}"));
            page.fact("Version", &format!("{}{}", offer.version, installed.unwrap_or_default()));
            page.fact(
                "Program",
                &format!("{}, {}on PATH", offer.command, if offer.found { "" } else { "not " }),
            );
            page.fact("Signer", offer.signer.as_deref().unwrap_or("none needed; it is part of hive"));
        }
        self.reader.draw(canvas, below, page);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        if key == FETCH && !self.is_fetching {
            return self.ask(true, context);
        }
        let picked = self.picker.key(key);
        self.take(picked, context);
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.picker.paste(text);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if let Some(key) = self.frame.clicked(mouse) {
            self.key(key, context);
        } else if !self.reader.mouse(mouse) {
            let picked = self.picker.mouse(mouse);
            self.take(picked, context);
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::RegistryChanged {}) {
            self.ask(false, context);
        }
    }
}
