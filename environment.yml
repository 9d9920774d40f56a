# The course for conda users. In the checkout:
#   conda env create -f environment.yml && conda activate minibpe && minibpe lab
name: minibpe
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9,<0.12
  - babel>=2.15,<3
  - beautifulsoup4>=4.13,<5
  - click>=8.2
  - huggingface_hub>=1.23,<3
  - ipywidgets>=8.1,<9
  - jieba>=0.42,<0.43
  - jinja2>=3.1.6,<4
  - jupyterlab>=4.3,<5
  - markdown-it-py>=3,<5
  - markupsafe>=2.1,<4
  - matplotlib-base>=3.9,<4
  - nbclient>=0.10,<0.12
  - nbval
  - numpy>=2.0,<3
  - pandas>=2.2,<4
  - pooch>=1.8
  - protobuf>=5
  - pyarrow>=17
  - pygments>=2.17,<3
  - pysocks>=1.7
  - pytest-xdist
  - regex>=2024.11.6
  - safetensors>=0.5
  - sentencepiece>=0.2,<0.3
  - socksio>=1,<2
  - tiktoken>=0.12,<0.15
  - tokenizers>=0.22,<0.24
  - tqdm>=4.66
  - pip
  - pip:
      - chardet>=7.8,<8 # conda-forge may have only older ones
      - django-static-mathjax==3.2.2.1
      - transformers>=5.27,<6 # conda-forge may have only older ones
      - --editable .
