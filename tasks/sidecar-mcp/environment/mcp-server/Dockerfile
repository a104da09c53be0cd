FROM node:22-bookworm
COPY server.mjs /srv/
CMD ["node", "/srv/server.mjs"]
