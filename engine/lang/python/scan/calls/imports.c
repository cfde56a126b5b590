/* The rules that importing a module breaks, whatever is then done with it. */
#include "engine/lang/python/scan/calls/calls.h"

#define MODULES "<modules>"

enum { MOST_PARTS = 4 }; /* of a name below */

/* Each name stands for its submodules too, and the longest name that fits decides. */
const CallRow calls_imports[] = {
    {MODULES,
     /* The standard library */
     "socket _socket ssl _ssl socketserver asyncore asynchat urllib.request urllib.robotparser "
     "urllib2 http.client http.server xmlrpc wsgiref.simple_server ftplib smtplib smtpd poplib "
     "imaplib nntplib telnetlib six.moves.urllib.request "
     /* Protocols */
     "requests requests_cache requests_html requests_oauthlib niquests grequests curl_cffi "
     "cloudscraper httpx httpcore aiohttp urllib3 httplib2 pycurl wget gdown scrapy selenium "
     "playwright yt_dlp youtube_dl websocket websockets socketio paramiko fabric pysftp asyncssh "
     "netmiko grpc zmq paho dns whois ping3 scapy nmap aiosmtplib ldap3 "
     /* Frameworks and servers */
     "flask flask_socketio flask_mail quart fastapi starlette django rest_framework bottle sanic "
     "falcon litestar pyramid cherrypy tornado twisted werkzeug.serving uvicorn hypercorn gunicorn "
     "waitress gevent.pywsgi gradio streamlit dash nicegui "
     /* Clouds */
     "boto3 botocore aioboto3 aiobotocore google.cloud googleapiclient firebase_admin gspread "
     "azure minio s3fs gcsfs docker kubernetes hvac "
     /* Models */
     "openai anthropic google.genai google.generativeai vertexai cohere groq mistralai together "
     "ollama litellm replicate voyageai xai_sdk huggingface_hub langchain_openai "
     "langchain_anthropic langchain_google_genai langchain_ollama langchain_groq "
     "langchain_mistralai langchain_aws langchain.chat_models langchain.llms "
     "langchain_community.chat_models langchain_community.llms llama_index.llms wandb "
     /* Databases */
     "psycopg psycopg2 psycopg_pool asyncpg aiopg pg8000 pymysql MySQLdb mysql.connector mariadb "
     "aiomysql pymssql pyodbc oracledb cx_Oracle snowflake redshift_connector databricks trino "
     "pymongo motor mongoengine redis aioredis valkey pymemcache memcache elasticsearch "
     "opensearchpy cassandra neo4j influxdb influxdb_client clickhouse_connect supabase pinecone "
     "qdrant_client "
     /* Queues and other services */
     "pika aio_pika nats kafka confluent_kafka celery github gitlab jira slack slack_sdk "
     "slack_bolt twilio notion_client tweepy sendgrid praw stripe discord telegram telebot "
     "sentry_sdk yfinance",
     BREAKS(NETWORK_IMPORT)},
    {MODULES, "ctypes _ctypes cffi _cffi_backend", BREAKS(NATIVE_CODE)},
    /* Every name in these is a program, so no table could list their calls. */
    {MODULES, "sh plumbum.cmd", BREAKS(SUBPROCESS)},
    /* Work on text that happens to live in a network module. */
    {MODULES, "urllib.request.pathname2url urllib.request.url2pathname http.client.responses"},
    {0},
};

RuleSet imports_rules(const char *dotted)
{
    CallOwner *modules = calls_owner(bytes_of(MODULES));
    RuleSet breaks = 0;
    const char *end = dotted;
    for (int parts = 0; *end && parts < MOST_PARTS; parts++) {
        end = strchrnul(end + 1, '.');
        const CallRow *row = calls_find(modules, (Bytes){dotted, (size_t)(end - dotted)});
        breaks = row ? row->breaks : breaks;
    }
    return breaks;
}
