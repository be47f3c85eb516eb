;;; dilemma: two models play the repeated prisoner's dilemma, each recalling what the other did in a like round.
(clear-all)
(defparameter *size* 100)

(defparameter *player*
  '((sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
    (sgp :esc t :bll 0.5 :ol 1 :ans 0.25 :rt -3 :lf 0.05 :ul t :egs 0.8 :alpha 0.1)
    (chunk-type round mine theirs next)
    (chunk-type game step mine theirs move)
    (define-chunks (predict) (decide) (chosen) (cooperate) (defect))
    (p predict
       =goal> step predict mine =mine theirs =theirs
     ==>
       =goal> step decide
       +retrieval> mine =mine theirs =theirs)
    (p copy =goal> step decide =retrieval> next =next ==> =goal> step chosen move =next)
    (p exploit =goal> step decide =retrieval> next cooperate ==> =goal> step chosen move defect)
    (p forgive =goal> step decide =retrieval> next defect ==> =goal> step chosen move cooperate)
    (p trust =goal> step decide ?retrieval> buffer failure ==> =goal> step chosen move cooperate)
    (goal-focus (step chosen))))

(define-model-fct 'ann *player*)
(define-model-fct 'bob *player*)

(defparameter *payoffs* '(((cooperate cooperate) . 1) ((cooperate defect) . -10) ((defect cooperate) . 10) ((defect defect) . -1)))

(defun learn (before now)
  (trigger-reward (cdr (assoc now *payoffs* :test #'equal)))
  (set-buffer-chunk 'imaginal (car (define-chunks-fct `((mine ,(first before) theirs ,(second before) next ,(second now))))))
  (clear-buffer 'imaginal))

(defun play (pair outcomes)
  (reset)
  (with-model ann (sgp-fct (list :seed (list (+ 300 pair) 0))))
  (with-model bob (sgp-fct (list :seed (list (+ 600 pair) 0))))
  (run 1)
  (let ((before '(cooperate cooperate)))
    (dotimes (round 100)
      (with-model ann (mod-focus-fct (list 'step 'predict 'mine (first before) 'theirs (second before))))
      (with-model bob (mod-focus-fct (list 'step 'predict 'mine (second before) 'theirs (first before))))
      (run-full-time 4)
      (let ((now (mapcar (lambda (name) (with-model-eval name (chunk-slot-value-fct (buffer-read 'goal) 'move))) '(ann bob))))
        (with-model ann (learn before now))
        (with-model bob (learn (reverse before) (reverse now)))
        (incf (gethash now outcomes 0))
        (setf before now)))))

(let ((outcomes (make-hash-table :test 'equal)))
  (dotimes (pair *size*) (play pair outcomes))
  (format t "dilemma:~{ ~d~}~%" (mapcar (lambda (cell) (gethash (car cell) outcomes 0)) *payoffs*)))
