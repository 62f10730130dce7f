__turbopack_load_page_chunks__("/process", [
  "static/chunks/1ff3dg3exulhz.js",
  "static/chunks/0q4te9jjr7gcd.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/301o42uhb9kua.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
