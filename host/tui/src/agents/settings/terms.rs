//! What an agent of a catalog asks for, and the question whether to install it.

use hive_protocol::methods::{Done, InstallTerms, RegistryConsent, RegistryInstall, RegistryReview};

use super::details::grants;
use crate::agents::parts::{Frame, Page, Reader};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Reply, Screen};

const WIDTH: u16 = 88;

#[derive(Default)]
pub struct Terms {
    id: String,
    catalog: String,
    is_pending: bool,
    /// An install is bound to these, so they are never replaced while they show.
    terms: Option<InstallTerms>,
    /// Whether their last line has been on the screen.
    was_read: bool,
    is_busy: bool,
    failure: Option<String>,
    reader: Reader,
    frame: Frame,
}

impl Terms {
    pub fn offered(id: &str, catalog: &str) -> Terms {
        Terms { id: id.to_owned(), catalog: catalog.to_owned(), ..Terms::default() }
    }

    pub fn pending(id: &str, catalog: &str) -> Terms {
        Terms { is_pending: true, ..Terms::offered(id, catalog) }
    }

    fn accept(&mut self, context: &mut Context) {
        let Some(terms) = &self.terms else { return };
        let (id, catalog, digest) = (self.id.clone(), Some(self.catalog.clone()), terms.digest.clone());
        let news = format!("Installed {}", terms.label);
        let then =
            move |screen: &mut Terms, reply, context: &mut Context| screen.finish(reply, &news, context);
        self.is_busy = true;
        if self.is_pending {
            context.call(RegistryConsent { id, catalog, digest: Some(digest), decline: false }, then);
        } else {
            context.call(RegistryInstall { id, catalog, digest }, then);
        }
    }

    fn decline(&mut self, context: &mut Context) {
        let news = format!("Declined {}", self.id);
        let request = RegistryConsent { id: self.id.clone(), catalog: None, digest: None, decline: true };
        context.call(request, move |screen: &mut Terms, reply, context| screen.finish(reply, &news, context));
    }

    fn finish(&mut self, reply: Reply<Done>, news: &str, context: &mut Context) {
        self.is_busy = false;
        match reply {
            Ok(_) => {
                context.toast(news);
                context.close();
            }
            Err(error) => (self.terms, self.failure) = (None, Some(error.to_string())),
        }
    }
}

fn write(page: &mut Page, terms: &InstallTerms) {
    let theme = page.theme;
    page.heading(&format!("{} {}", terms.label, terms.version.as_deref().unwrap_or_default()));
    page.fact("Id", &terms.id);
    page.fact("Catalog", &terms.catalog);
    page.fact("Signer", terms.signer.as_deref().unwrap_or("none needed; it is part of hive"));
    if let Some(source) = &terms.replaces {
        page.styled_fact("Replaces", &format!("your {} ({source})", terms.id), theme.warning);
    }
    terms.warnings.iter().for_each(|warning| page.styled_fact("Warning", warning, theme.warning));
    if !terms.widens.is_empty() {
        page.heading("New in this version, it asks to");
        terms.widens.iter().for_each(|power| page.bullet(power, theme.warning));
    }
    grants(page, &terms.grants);
}

impl Screen for Terms {
    fn load(&mut self, context: &mut Context) {
        self.failure = None;
        let request = RegistryReview { id: self.id.clone(), catalog: Some(self.catalog.clone()) };
        context.call(request, |screen: &mut Terms, reply, _| match reply {
            _ if screen.terms.is_some() => {}
            Ok(terms) => {
                (screen.terms, screen.was_read) = (Some(terms), false);
                screen.reader.go_to_start();
            }
            Err(error) => screen.failure = Some(error.to_string()),
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let width = canvas.area.width.min(WIDTH);
        let mut page = Page::new(canvas.theme, width.saturating_sub(4));
        match (&self.terms, &self.failure) {
            (Some(terms), _) => write(&mut page, terms),
            (None, Some(failure)) => page.text(failure, canvas.theme.error),
            (None, None) => page.text("Fetching and checking it…", canvas.theme.muted),
        }
        let height = page.height().saturating_add(2);
        let mut keys = match &self.terms {
            _ if self.is_busy => vec![(Key::Char('y'), "installing…")],
            Some(_) if self.was_read => vec![(Key::Char('y'), "install")],
            Some(_) => vec![(Key::Char('y'), "read on, then install")],
            None => self.failure.iter().map(|_| (Key::Char('r'), "review again")).collect(),
        };
        keys.extend(self.is_pending.then_some((Key::Char('d'), "decline")));
        keys.push((Key::Esc, "not now"));
        let area = self.frame.draw(canvas, &format!("Install {}?", self.id), (width, height), &keys);
        self.reader.draw(canvas, area, page);
        if self.terms.is_some() && !self.reader.has_more && !self.was_read {
            self.was_read = true;
            // The hints above were chosen before that was known.
            self.draw(canvas);
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Char('n' | 'q') | Key::Ctrl('c') => context.close(),
            _ if self.is_busy => {}
            Key::Char('y') if self.was_read => self.accept(context),
            Key::Char('y') => self.reader.key(Key::PageDown),
            Key::Char('d') if self.is_pending => self.decline(context),
            Key::Char('r') if self.failure.is_some() => self.load(context),
            _ => self.reader.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        self.reader.mouse(mouse);
        self.frame.clicked(mouse).into_iter().for_each(|key| self.key(key, context));
    }
}
