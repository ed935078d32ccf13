FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm pack && mkdir /app && tar -xzf suture-drift-*.tgz -C /app --strip-components=1 \
  && cp package-lock.json /app && cd /app && npm ci --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
RUN ln -s /app/bin/suture.js /usr/local/bin/suture && install -d -o node -g node -m 700 /data
USER node
# The volume also keeps the downloaded providers, for `suture scan` as for the server.
ENV SUTURE_DATA_DIR=/data SUTURE_PROVIDERS_DIR=/data/cache/providers
VOLUME /data
# The user cannot write to `/`, where `suture backup FILE` would otherwise put its file.
WORKDIR /data
EXPOSE 3000
# An init process collects the providers that have ended.
ENTRYPOINT ["tini", "--", "suture"]
CMD ["serve", "--host", "0.0.0.0"]
