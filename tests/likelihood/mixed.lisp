;;; No closed form: a hidden choice of strategy that is rewarded, partial matching, learning from retrievals whose
;;; latency races a deadline, and a draw of the task's own.
(defvar *answer* nil)
(define-model mixed
  (sgp :v nil :esc t :ul t :egs 0.7 :alpha 0.5 :bll 0.5 :ol nil :ans 0.5 :rt -1 :mp 1 :lf 0.4 :er t)
  (chunk-type fact cue answer)
  (chunk-type task cue step)
  (define-chunks start wait done left right)
  (add-dm (one cue 1 answer left) (two cue 2 answer right))
  (p think =goal> step start cue =cue ==> =goal> step wait +retrieval> cue =cue)
  (p guess-left =goal> step start ==> =goal> step done !eval! (setf *answer* 'left))
  (p guess-right =goal> step start ==> =goal> step done !eval! (setf *answer* 'right))
  (p answer =goal> step wait =retrieval> answer =answer ==> =goal> step done !eval! (setf *answer* =answer)))

(defun trial (&key cue)
  (setf *answer* 'late)
  (goal-focus-fct (first (define-chunks-fct `((cue ,cue step start)))))
  (run-full-time 0.6)
  (mod-focus step done)
  (let ((answer *answer*))
    (trigger-reward (if (and (eq answer (if (= cue 1) 'left 'right)) (< (random 1.0) 0.8)) 4 -1))
    (run-full-time 2)
    (clear-buffer 'retrieval)
    (list :answer answer)))
