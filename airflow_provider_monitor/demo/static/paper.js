// Finds its elements by data attributes, so it works on after a redesign has renamed the classes.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Tries until the server answers, since it may have been told to fail some requests.
async function getJson(url) {
  for (;;) {
    try {
      const response = await fetch(url);
      if (response.ok) return await response.json();
    } catch {
      // A dropped connection is tried again like a bad status.
    }
    await new Promise((resume) => setTimeout(resume, 500));
  }
}

function card(story, className) {
  const when = new Date(story.time).toLocaleString("en-GB", {
    dateStyle: "long", timeStyle: "short", timeZone: "Europe/Madrid",
  });
  return element("article", { className },
    element("img", { src: story.image, width: 960, height: 540, alt: "" }),
    element("h3", {}, element("a", { href: story.url }, story.title)),
    element("p", {}, story.summary),
    element("time", { dateTime: story.time }, when));
}

for (const list of document.querySelectorAll("[data-cards]")) {
  const more = document.querySelector("[data-more]");
  let page = 1;
  more.onclick = async () => {
    more.disabled = true;
    const { stories, next } = await getJson(`${list.dataset.cards}?page=${page}`);
    list.append(...stories.map((story) => card(story, list.dataset.cardClass)));
    page = next;
    Object.assign(more, { disabled: false, hidden: !next });
  };
  more.onclick();
}

for (const slider of document.querySelectorAll("[data-slider]")) {
  const loader = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) target.src = target.dataset.src;
  });
  slider.scrollLeft = slider.children[1].offsetLeft - slider.children[0].offsetLeft;
  slider.querySelectorAll("img").forEach((image) => loader.observe(image));
}

for (const viewer of document.querySelectorAll("[data-slides]")) {
  const next = viewer.querySelector("button");
  let slides, shown = 0;
  next.onclick = async () => {
    slides = await (slides ?? getJson(viewer.dataset.slides));
    shown = Math.min(shown + 1, slides.length - 1);
    viewer.querySelector("img").src = slides[shown].image;
    viewer.querySelector("figcaption").textContent = slides[shown].caption;
    viewer.querySelector("output").textContent = shown + 1;
    next.disabled = shown === slides.length - 1;
  };
}
